// The servers' user data. To use another distribution, replace this file and boot.sh.
import { createHmac } from "crypto";
import { readFileSync } from "fs";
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

/** Before the Unix time foundBefore, the server founds the cluster if it finds none. After it, it joins or fails. */
export function controlPlaneUserData(cluster: Cluster, foundBefore: pulumi.Input<string>): pulumi.Output<string> {
    return cloudInit(cluster, "server", foundBefore, {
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
        // The server token can add a control plane, so making it an administrator's token gives nothing more away.
        [tokenFile]: pulumi.interpolate`${cluster.serverToken},rejoin,rejoin,system:masters\n`,
        "/var/lib/rancher/k3s/server/manifests/traefik-config.yaml": pulumi.jsonStringify(traefikConfig(cluster)),
    });
}

/** A pod can read its server's user data, so a worker gets only the token that cannot add a control plane. */
export function workerUserData(cluster: Cluster, name: string): pulumi.Output<string> {
    // k3s lets a new server take over a node's name only with the same password.
    const password = pulumi
        .output(cluster.serverToken)
        .apply((key) => createHmac("sha256", key).update(name).digest("hex"));
    return cloudInit(cluster, "agent", "0", {
        [configFile]: pulumi.jsonStringify({ token: cluster.agentToken }),
        "/etc/rancher/node/password": password,
    });
}

/** Runs k3s's own Traefik on port 80 of every node. */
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
                // Traefik's chart reads service.type up to version 39, and service.spec.type from version 40.
                service: { type: "ClusterIP", spec: { type: "ClusterIP" } },
                ports: { web: { hostPort: 80, forwardedHeaders: { trustedIPs: [cluster.ingress.privateIp] } } },
            }),
        },
    };
}

// A NodeGroup shuts a server down before it deletes it. With this, the kubelet stops the pods in good order first.
// Keep the period below 30 seconds. The hcloud provider then deletes the server anyway, and Ubuntu has the same limit.
const gracefulShutdown = {
    path: "/var/lib/rancher/k3s/agent/etc/kubelet.conf.d/50-graceful-shutdown.conf",
    content: JSON.stringify({
        apiVersion: "kubelet.config.k8s.io/v1beta1",
        kind: "KubeletConfiguration",
        shutdownGracePeriod: "25s",
        shutdownGracePeriodCriticalPods: "5s",
    }),
};

// The public interface is eth0. The private one's name depends on the server type, as in enp7s0 or ens10.
const privateInterface = {
    path: "/etc/systemd/network/50-private.network",
    content: "[Match]\nName=en*\n\n[Network]\nDHCP=ipv4\n\n[DHCPv4]\nUseMTU=yes\n",
};

function cloudInit(
    cluster: Cluster,
    role: "server" | "agent",
    foundBefore: pulumi.Input<string>,
    secretFiles: Record<string, pulumi.Input<string>>,
) {
    // JSON is YAML, and needs no care with quotes or indentation.
    return pulumi.interpolate`#cloud-config\n${pulumi.jsonStringify({
        write_files: [
            ...Object.entries(secretFiles).map(([path, content]) => ({ path, permissions: "0600", content })),
            gracefulShutdown,
            privateInterface,
        ],
        // cloud-init joins these into one shell script.
        runcmd: [
            `export INSTALL_K3S_VERSION=${cluster.version}`,
            `ROLE=${role} NODE_RANGE=${cluster.nodeRange} TOKEN_FILE=${tokenFile}`,
            pulumi.interpolate`API=${cluster.api.joinEndpoint} FOUND_BEFORE=${foundBefore}`,
            readFileSync(`${__dirname}/boot.sh`, "utf8"),
        ],
    })}`;
}
