// In single quotes, piscope prints an apostrophe as a shell needs it: 'it'\''s'.
const apostrophe = String.raw`'\''`;
const quoted = /"[^"]*"|'[^']*'(?:\\''[^']*')*/g;
const word = new RegExp(String.raw`(?:${quoted.source}|[^\s"'])+|["']`, "g");

/**
 * Splits a command line at white space, outside single or double quotes. Nothing else is special,
 * so a regular expression or a Windows path needs no escapes. It throws on a quote left open.
 */
export function splitWords(line: string): string[] {
  return Array.from(line.matchAll(word), ([text]) => {
    if (text === '"' || text === "'") throw new Error(`A ${text} is not closed. To search for one, put it in the other kind of quotes.`);
    return text.replace(quoted, (part) => (part.startsWith("'") ? part.slice(1, -1).replaceAll(apostrophe, "'") : part.slice(1, -1)));
  });
}
