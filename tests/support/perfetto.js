// Runs the engine of Perfetto's web UI, which expects to be a web worker, on requests from standard
// input, and writes its replies to standard output. The argument is the engine's folder.
const fs = require("fs");
const path = require("path");
const vm = require("vm");

const read = (name) => fs.readFileSync(path.join(process.argv[2], path.basename(name)));

class Request {
    open(_method, name) {
        this.response = new Uint8Array(read(name)).buffer;
    }
    send() {}
}

const worker = vm.createContext({
    console: { log() {}, warn() {}, error: console.error },
    location: { href: "engine_bundle.js" },
    WorkerGlobalScope: class {},
    XMLHttpRequest: Request,
    crypto: require("crypto").webcrypto,
    Uint8Array,
    TextDecoder,
    performance,
    setTimeout,
});
vm.runInContext("var self = globalThis;" + read("engine_bundle.js"), worker);

const port = { postMessage: (reply) => process.stdout.write(Buffer.from(reply)) };
worker.onmessage({ data: port });
setTimeout(() => port.onmessage({ data: new Uint8Array(fs.readFileSync(0)) }));
