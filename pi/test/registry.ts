// An npm registry on a loopback port, which holds only what is published to it.

import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { basename } from "node:path";
import { json } from "node:stream/consumers";
import type { TestContext } from "node:test";

interface Upload {
  name: string;
  _attachments: Record<string, { data: string }>;
}

export async function startRegistry(t: TestContext) {
  const files = new Map<string, string | Buffer>(); // a package's name, or a tarball's
  const published: string[] = [];
  const downloaded: string[] = [];

  async function answer(request: IncomingMessage): Promise<string | Buffer | undefined> {
    if (request.method !== "PUT") {
      const name = basename(request.url ?? "");
      if (name.endsWith(".tgz")) downloaded.push(name);
      return files.get(name);
    }
    const { _attachments: tarballs, ...document } = (await json(request)) as Upload;
    for (const [name, { data }] of Object.entries(tarballs)) files.set(name, Buffer.from(data, "base64"));
    files.set(document.name, JSON.stringify(document));
    published.push(document.name);
    return "{}";
  }

  const server = createServer((request, response) => {
    void answer(request).then((body) => response.writeHead(body ? 200 : 404).end(body ?? "{}"));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  const address = `//127.0.0.1:${String((server.address() as AddressInfo).port)}/`;
  const npmrc = `registry=http:${address}\n${address}:_authToken=unused\nupdate-notifier=false\naudit=false\nfund=false\n`;
  return { npmrc, published, downloaded };
}
