// The page of one session or trace. A section with no data is null.
function sessionSections() {
  return [summarySection(), contextSection(), conversationSection(), waterfallSection(), eventsSection(), stateSection(), whySection(), cacheSection(), toolsSection()];
}
