// node perfetto_query.js PERFETTO_FOLDER TRACE SQL: loads a trace into Perfetto's trace processor, as its web page
// does, and prints what the query's one text cell holds between << and >>.
const fs = require("fs"), path = require("path"), vm = require("vm");
const [folder, trace, sql] = process.argv.slice(2);
const APPEND = 1, FINALIZE = 2, QUERY = 3;

const varint = (value) => (value < 128 ? [value] : [(value % 128) | 128, ...varint(Math.floor(value / 128))]);
const field = (id, bytes) => Buffer.concat([Buffer.from([...varint(id * 8 + 2), ...varint(bytes.length)]), bytes]);
const request = (method, body = Buffer.alloc(0)) => field(1, Buffer.concat([Buffer.from([2 * 8, method]), body]));

// The engine believes that it is in a web worker, and asks for its WebAssembly by name.
Object.assign(globalThis, { self: globalThis, location: { href: "file:///" }, importScripts() {}, WorkerGlobalScope: class {} });
globalThis.XMLHttpRequest = class {
  open(_, name) { this.response = fs.readFileSync(path.join(folder, path.basename(name))); }
  send() {}
};
const node = process;
delete globalThis.process;
globalThis.window = globalThis;
vm.runInThisContext(fs.readFileSync(path.join(folder, "engine_bundle.js"), "utf8"));

setTimeout(() => {
  const replies = [], port = { postMessage: (bytes) => replies.push(Buffer.from(bytes)) };
  globalThis.onmessage({ data: port });
  const query = field(103, field(1, Buffer.from(sql)));
  for (const data of [request(APPEND, field(101, fs.readFileSync(trace))), request(FINALIZE), request(QUERY, query)]) {
    port.onmessage({ data });
  }
  const text = Buffer.concat(replies).toString(), answer = text.match(/<<(\{.*\})>>/);
  console.log(answer ? answer[1] : text);
  node.exitCode = answer ? 0 : 1;
});
