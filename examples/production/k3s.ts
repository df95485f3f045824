// What the servers run at their first boot. To use another distribution, replace this file.
import { createHmac } from "crypto";
import * as pulumi from "@pulumi/pulumi";
import * as hcloudx from "@pulumihcloudx/hcloudx";

export interface Cluster {
    version: string;
    serverToken: pulumi.Input<string>;
    agentToken: pulumi.Input<string>;
    nodeRange: string;
    api: hcloudx.ClusterLoadBalancer;
    ingress: hcloudx.ClusterLoadBalancer;
}

const configFile = "/etc/rancher/k3s/config.yaml";
const tokenFile = "/etc/rancher/k3s/tokens.csv";

/** The founder starts the cluster, unless there is one already. Every other control plane joins. */
export function controlPlaneUserData(cluster: Cluster, { founder }: { founder: boolean }): pulumi.Output<string> {
    const files = {
        [configFile]: pulumi.jsonStringify({
            token: cluster.serverToken,
            "agent-token": cluster.agentToken,
            "tls-san": cluster.api.certSans,
            "node-taint": ["CriticalAddonsOnly=true:NoExecute"],
            // The load balancer asks for /readyz without credentials.
            "kube-apiserver-arg": ["anonymous-auth=true", `token-auth-file=${tokenFile}`],
            "secrets-encryption": true,
            disable: ["servicelb"],
        }),
        // Whoever has the server token can add a control plane, so it gives nothing more away as an administrator's token.
        [tokenFile]: pulumi.interpolate`${cluster.serverToken},rejoin,rejoin,system:masters\n`,
        "/var/lib/rancher/k3s/server/manifests/traefik-config.yaml": pulumi.jsonStringify(traefikConfig(cluster)),
    };
    // This is k3s's own step in a roll. Deleting the old server's Node takes it out of etcd, which frees the name.
    const forgetPredecessor = pulumi.interpolate`curl -ks -m 10 --retry 3 -X DELETE -H "Authorization: Bearer $(cut -d, -f1 ${tokenFile})" ${cluster.api.privateEndpoint}/api/v1/nodes/$(hostname) || true`;
    const foundUnlessApiAnswers = pulumi.interpolate`curl -ksf -m 5 --retry 4 --retry-all-errors ${cluster.api.privateEndpoint}/readyz || join=--cluster-init`;
    return cloudInit(cluster, "server", files, founder ? [forgetPredecessor, foundUnlessApiAnswers] : [forgetPredecessor]);
}

/** A pod can read its server's user data, so a worker gets only the token that cannot add a control plane. */
export function workerUserData(cluster: Cluster, name: string): pulumi.Output<string> {
    // k3s lets a new server take over a node's name only with the same password.
    const password = pulumi.output(cluster.serverToken).apply((key) => createHmac("sha256", key).update(name).digest("hex"));
    const files = { [configFile]: pulumi.jsonStringify({ token: cluster.agentToken }), "/etc/rancher/node/password": password };
    return cloudInit(cluster, "agent", files, []);
}

/** Runs k3s's own Traefik on port 80 of every node. A drain leaves a DaemonSet alone, so a drained worker still answers. */
function traefikConfig(cluster: Cluster) {
    return {
        apiVersion: "helm.cattle.io/v1",
        kind: "HelmChartConfig",
        metadata: { name: "traefik", namespace: "kube-system" },
        spec: {
            valuesContent: pulumi.jsonStringify({
                deployment: { kind: "DaemonSet" },
                // Two pods cannot share the host's port.
                updateStrategy: { rollingUpdate: { maxUnavailable: 1, maxSurge: 0 } },
                service: { type: "ClusterIP" },
                ports: { web: { hostPort: 80, forwardedHeaders: { trustedIPs: [cluster.ingress.privateIp] } } },
            }),
        },
    };
}

// JSON is YAML, and needs no care with quotes or indentation.
function cloudInit(cluster: Cluster, command: "server" | "agent", files: Record<string, pulumi.Input<string>>, beforeInstall: pulumi.Input<string>[]) {
    return pulumi.interpolate`#cloud-config\n${pulumi.jsonStringify({
        write_files: Object.entries(files).map(([path, content]) => ({ path, permissions: "0600", content })),
        runcmd: [
            // The private interface can come up late, and its name depends on the server type.
            `until set -- $(ip -o address show to ${cluster.nodeRange}); [ $# -gt 0 ]; do sleep 1; done`,
            'iface="$2" address="${4%/*}"',
            pulumi.interpolate`join=--server=${cluster.api.joinEndpoint}`,
            ...beforeInstall,
            `export INSTALL_K3S_VERSION=${cluster.version}`,
            `curl -sfL --retry 5 https://get.k3s.io | sh -s - ${command} "$join" --node-ip "$address" --flannel-iface "$iface"`,
        ],
    })}`;
}
