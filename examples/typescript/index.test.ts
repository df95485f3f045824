// A unit test of index.ts. Compile it with tsc, and run it with `node --test`.
import { strictEqual } from "node:assert";
import { test } from "node:test";
import * as pulumi from "@pulumi/pulumi";

// A component's outputs come from its plugin, which mocks do not run. So supply those that your program uses.
const outputs: Record<string, object> = {
    "hcloudx:index:ClusterLoadBalancer": {
        loadBalancerId: "4711",
        privateIp: "10.0.1.254",
        endpoint: "https://192.0.2.1:6443",
        privateEndpoint: "https://10.0.1.254:6443",
        certSans: ["192.0.2.1", "10.0.1.254"],
    },
};

test("the program exports the API's endpoint", async () => {
    await pulumi.runtime.setMocks({
        newResource: ({ type, inputs }) => ({ id: "1", state: { ...inputs, ...outputs[type] } }),
        call: ({ inputs }) => inputs,
    });

    const { endpoint } = await import("./index");

    strictEqual(await new Promise((resolve) => endpoint.apply(resolve)), "https://192.0.2.1:6443");
});
