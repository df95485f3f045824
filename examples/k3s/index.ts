import * as hcloud from "@pulumi/hcloud";
import * as pulumi from "@pulumi/pulumi";
import * as hcloudx from "@pulumihcloudx/hcloudx";

const config = new pulumi.Config();
const clusterName = "prod";
const location = "fsn1";
const nodeIps = ["10.0.1.11", "10.0.1.12", "10.0.1.13"];

const network = new hcloud.Network("cluster", { ipRange: "10.0.0.0/16" });
const subnet = new hcloud.NetworkSubnet("nodes", {
    networkId: network.id.apply(Number),
    type: "cloud",
    networkZone: "eu-central",
    ipRange: "10.0.1.0/24",
});
const sshKey = new hcloud.SshKey("admin", { publicKey: config.require("sshPublicKey") });

// It filters only the servers' public interfaces. The API stays open to all at the load balancer, which no firewall can cover.
const adminCidrs = config.require("adminCidrs").split(",").map((cidr) => cidr.trim());
const firewall = new hcloud.Firewall("nodes", {
    rules: [{ description: "SSH", direction: "in", protocol: "tcp", port: "22", sourceIps: adminCidrs }],
});

// It finds the servers by their labels, so it can exist before them and they can boot from its outputs.
const api = new hcloudx.ClusterLoadBalancer("api", {
    clusterName,
    distribution: hcloudx.Distribution.K3s,
    subnetId: subnet.id,
    location,
});

function cloudInit(ip: string, first: boolean): pulumi.Output<string> {
    const k3sConfig = pulumi.jsonStringify({
        ...(first ? { "cluster-init": true } : { server: api.privateEndpoint }),
        "tls-san": api.certSans,
        "node-ip": ip,
        token: config.requireSecret("joinToken"),
    });
    // JSON is YAML, and needs no care with quotes or indentation.
    return pulumi.interpolate`#cloud-config\n${pulumi.jsonStringify({
        write_files: [{ path: "/etc/rancher/k3s/config.yaml", permissions: "0600", content: k3sConfig }],
        runcmd: [
            // The private interface can come up late, and its name depends on the server type.
            `until iface=$(ip -o address show to ${ip} | awk '{print $2}'); [ -n "$iface" ]; do sleep 1; done`,
            `curl -sfL https://get.k3s.io | sh -s - server --flannel-iface "$iface"`,
        ],
    })}`;
}

const nodes = nodeIps.map((ip, index) => {
    const name = `${clusterName}-control-plane-${index + 1}`;
    return new hcloud.Server(
        name,
        {
            name,
            location,
            serverType: "cx23",
            image: "ubuntu-24.04",
            sshKeys: [sshKey.id],
            firewallIds: [firewall.id.apply(Number)],
            labels: { cluster: clusterName, role: "control-plane" },
            networks: [{ networkId: subnet.networkId, ip, aliasIps: [] }],
            userData: cloudInit(ip, index === 0),
        },
        // New user data would replace all three servers at once, and etcd with them.
        { ignoreChanges: ["userData"] },
    );
});

export const endpoint = api.endpoint;
export const fetchKubeconfig = pulumi.interpolate`ssh root@${nodes[0].ipv4Address} cat /etc/rancher/k3s/k3s.yaml | sed 's|https://127.0.0.1:6443|${api.endpoint}|'`;
