// What the servers run at their first boot. To use another distribution, replace this file.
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

/** The founder starts the cluster, unless there is one already. Every other control plane joins. */
export function controlPlaneUserData(cluster: Cluster, { founder }: { founder: boolean }): pulumi.Output<string> {
    const files = {
        [configFile]: {
            token: cluster.serverToken,
            "agent-token": cluster.agentToken,
            "tls-san": cluster.api.certSans,
            "node-taint": ["CriticalAddonsOnly=true:NoExecute"],
            // The load balancer asks for /readyz without credentials.
            "kube-apiserver-arg": ["anonymous-auth=true"],
            "secrets-encryption": true,
            disable: ["servicelb"],
        },
        "/var/lib/rancher/k3s/server/manifests/traefik-config.yaml": traefikConfig(cluster),
    };
    const foundUnlessApiAnswers = pulumi.interpolate`curl -ksf -m 5 --retry 4 --retry-all-errors ${cluster.api.privateEndpoint}/readyz || join=--cluster-init`;
    return cloudInit(cluster, "server", files, founder ? [foundUnlessApiAnswers] : []);
}

/** A pod can read its server's user data, so a worker gets only the token that cannot add a control plane. */
export function workerUserData(cluster: Cluster): pulumi.Output<string> {
    return cloudInit(cluster, "agent", { [configFile]: { token: cluster.agentToken } }, []);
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
function cloudInit(cluster: Cluster, command: "server" | "agent", files: Record<string, object>, beforeInstall: pulumi.Input<string>[]) {
    return pulumi.interpolate`#cloud-config\n${pulumi.jsonStringify({
        write_files: Object.entries(files).map(([path, content]) => ({ path, permissions: "0600", content: pulumi.jsonStringify(content) })),
        runcmd: [
            // The private interface can come up late, and its name depends on the server type.
            `until set -- $(ip -o address show to ${cluster.nodeRange}); [ $# -gt 0 ]; do sleep 1; done`,
            'iface="$2" address="${4%/*}"',
            pulumi.interpolate`join=--server=${cluster.api.privateEndpoint}`,
            ...beforeInstall,
            `export INSTALL_K3S_VERSION=${cluster.version}`,
            `curl -sfL --retry 5 https://get.k3s.io | sh -s - ${command} "$join" --node-ip "$address" --flannel-iface "$iface"`,
        ],
    })}`;
}
