// The page of one session or trace. A section with no data is null.
function sessionSections() {
  return [viewSection('review'), summarySection(), viewSection('limits'), contextSection(), conversationSection(), waterfallSection(), eventsSection(), stateSection(), ...['why', 'cache', 'tools'].map(viewSection)];
}
