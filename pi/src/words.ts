/**
 * Splits a command line at white space, outside single or double quotes. Nothing else is special,
 * so a regular expression or a Windows path needs no escapes. It throws on a quote left open.
 */
export function splitWords(line: string): string[] {
  const word = /(?:"[^"]*"|'[^']*'|[^\s"'])+|["']/g;
  return Array.from(line.matchAll(word), ([text]) => {
    if (text === '"' || text === "'") throw new Error(`A ${text} is not closed. To search for one, put it in the other kind of quotes.`);
    return text.replace(/"([^"]*)"|'([^']*)'/g, "$1$2");
  });
}
