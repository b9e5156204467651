// Package branch answers what depends on an entry's place in its session's tree:
// the path to it, the prompt in force there, the call that a result answers, and
// what Pi sends to the model. Other analyses ask it, so that they agree.
package branch
