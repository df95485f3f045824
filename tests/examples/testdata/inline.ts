// Usage: node inline.js PROGRAM preview|up|destroy
// Runs a compiled program on the stack in the current folder. A preview prints its count of each kind of step, and an update its output.
import { LocalWorkspace } from "@pulumi/pulumi/automation";

async function main(path: string, operation: string): Promise<void> {
    const program = async () => ({ ...require(path) });
    const stack = await LocalWorkspace.selectStack({ projectName: "sandbox", stackName: "dev", program }, { workDir: "." });
    switch (operation) {
        case "preview":
            console.log(JSON.stringify((await stack.preview()).changeSummary));
            break;
        case "up":
            console.log((await stack.up()).stdout);
            break;
        case "destroy":
            await stack.destroy();
            break;
        default:
            throw new Error(`unknown operation ${operation}`);
    }
}

main(process.argv[2], process.argv[3]).catch((error) => {
    console.error(error);
    process.exit(1);
});
