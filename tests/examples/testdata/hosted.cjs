// Usage: node hosted.cjs up|preview [FLAG]...
// Runs that Pulumi command on ./index.ts. It serves the program as the Automation API does, so it needs no language host.
const { spawn } = require("child_process");
const { readFileSync } = require("fs");
const grpc = require("@grpc/grpc-js");
const { LanguageServer } = require("@pulumi/pulumi/automation/server");
const { LanguageRuntimeService } = require("@pulumi/pulumi/proto/language_grpc_pb");
const typescript = require("typescript");

const code = typescript.transpile(readFileSync("index.ts", "utf8"), { module: "commonjs", target: "es2022" });

// `pulumi up` runs the program twice, so it cannot come from the cache of modules.
async function program() {
    const outputs = {};
    new Function("require", "exports", code)(require, outputs);
    return outputs;
}

const server = new grpc.Server();
server.addService(LanguageRuntimeService, new LanguageServer(program));
server.bindAsync("127.0.0.1:0", grpc.ServerCredentials.createInsecure(), (error, port) => {
    if (error) throw error;
    spawn("pulumi", [...process.argv.slice(2), `--client=127.0.0.1:${port}`], { stdio: "inherit" })
        .on("exit", (status) => process.exit(status ?? 1));
});
