// What each category and type of event means.

const eventCategoryNames = new Map([
  ['session', 'Session'], ['agent', 'Agent'], ['prompt', 'Prompt'], ['tool', 'Tool'], ['provider', 'Provider'],
]);

const eventCategoryName = (category) => eventCategoryNames.get(category) ?? (category || 'Other');

function eventCategoryColor(category) {
  const i = ['provider', 'prompt', 'tool', 'agent'].indexOf(category); // requests and tools as in the waterfall
  return seriesColor(i < 0 ? 6 : i);
}

const eventExplanations = new Map(Object.entries({
  // Derived from the entries of a session file.
  prompt: 'The user sent a message, which starts a run.',
  system_prompt: 'The system prompt or the declared tools were set or changed for the requests that follow.',
  request: 'One request to the model, and its reply. Its tokens count what was sent and what came back.',
  nested_call: 'A tool call made from inside another, such as a script. The model sees only the outer result.',
  user_bash: 'The user ran a shell command directly, without asking the model.',
  message: 'A message whose role is not user, assistant, system or tool result.',
  model_change: 'Later requests go to this model. A cache built on another model does not carry over.',
  thinking_level_change: 'Later requests use this level of reasoning effort.',
  compaction: 'Older messages were replaced by a summary to free room in the context.',
  branch_summary: 'The conversation moved to another branch, taking along a summary of the one it left.',
  context_edit: 'An earlier message was replaced or dropped from what the model sees. The file keeps the original.',
  usage: 'Tokens were spent outside a reply, for instance to keep the cache warm.',
  custom: 'An extension saved data of its own. The model does not see it.',
  custom_message: 'An extension added a message that the model sees.',
  label: 'A bookmark was set on an entry, or cleared.',
  session_info: 'The session was named or renamed.',

  // The agent's loop, in traces, streams and debug exports.
  session: 'The header of a stream, which names the session and its directory.',
  session_start: 'A session was opened: new, resumed, forked or reloaded.',
  session_shutdown: 'The session was closed, to quit, reload or switch to another.',
  before_agent_start: 'A prompt was accepted. Extensions can still change the system prompt before the run starts.',
  agent_start: 'A run began. An automatic retry begins another without a new prompt.',
  agent_end: 'A run stopped. A retry or a queued message may still follow.',
  agent_before_settle: 'Pi is about to go idle, and extensions have a last chance to keep it working.',
  agent_settled: 'Pi went idle: no retry, compaction or queued message is left.',
  turn_start: 'A loop turn began: one request, and the tool calls that its reply asks for.',
  turn_end: 'The reply and all of its tool calls finished.',
  message_start: 'A message began. A saved trace may already show its finished content here.',
  message_update: 'A piece of the reply arrived. Only the delta is new; the rest repeats the message.',
  message_end: 'A message is complete. For a reply, this is where its tokens and cost are counted.',
  context: 'The messages for the next request were gathered, and extensions could change them.',
  context_with_system: 'The messages for the next request were gathered, the system messages among them.',
  before_provider_request: 'The request was built and is about to go to the provider.',
  after_provider_response: 'The provider answered with a status and headers. The body of the reply comes later.',
  tool_execution_start: 'Pi took up a tool call. This comes before extensions have checked it.',
  tool_call: 'The model asked for a tool to be run with these arguments.',
  tool_execution_update: 'A tool that is still running reported part of its output.',
  tool_result: 'A tool returned its output, or its error, for the model to read.',
  tool_execution_end: 'A tool call finished. Calls that run in parallel can finish in any order.',
  bash_execution_update: 'A shell command run by the user printed more output.',
  model_select: 'A model was chosen for the requests that follow.',
  thinking_level_select: 'A level of reasoning effort was chosen.',
  thinking_level_changed: 'The level of reasoning effort changed.',
  session_info_changed: 'The name of the session was changed or cleared.',
  entry_appended: 'An entry that is not a message of the loop was added to the session.',
  queue_update: 'The messages waiting to steer or follow the run changed.',
  session_before_compact: 'Compaction is about to start. An extension can cancel it or supply the summary.',
  session_compact: 'Compaction finished: a summary now stands for the older messages.',
  session_compact_failed: 'Compaction failed or was cancelled, so the context is as it was.',
  compaction_start: 'Pi began to summarise older messages to free room in the context.',
  compaction_end: 'Compaction stopped, with a summary, an error or a cancellation.',
  auto_retry_start: 'A request failed, and Pi is waiting before it tries again.',
  auto_retry_end: 'Pi stopped retrying, because a request succeeded or it gave up.',
  summarization_retry_scheduled: 'A request for a summary failed, and another try was planned.',
  summarization_retry_attempt_start: 'Pi is asking for the summary again.',
  summarization_retry_finished: 'Pi stopped retrying the request for a summary.',
  cache_warming_decision: 'Pi weighed the cost of keeping the prompt cache alive against the cost of losing it.',
  ui_prompt_start: 'An extension asked the user something and is waiting for the answer.',
  ui_prompt_end: 'The question from an extension was answered or dismissed.',
  extension_error: 'An extension threw an error while it handled an event.',
}));

function explainEvent(type) {
  return eventExplanations.get(type) ?? 'piscope has no description of this type. It may come from an extension or a newer Pi.';
}
