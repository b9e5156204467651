package analyze

// Known is nil for the zero value, which the model uses for "not recorded".
func Known[T comparable](v T) *T {
	var zero T
	if v == zero {
		return nil
	}
	return &v
}

// OrZero undoes Known.
func OrZero[T any](p *T) (v T) {
	if p != nil {
		v = *p
	}
	return v
}

// UnknownKey groups spend whose date, provider or workspace was not recorded.
const UnknownKey = "unknown"
