package example;

import com.pulumi.Context;
import com.pulumi.Pulumi;
import io.github.pulumihcloudx.hcloudx.ClusterLoadBalancer;
import io.github.pulumihcloudx.hcloudx.ClusterLoadBalancerArgs;
import io.github.pulumihcloudx.hcloudx.NodeGroup;
import io.github.pulumihcloudx.hcloudx.NodeGroupArgs;
import io.github.pulumihcloudx.hcloudx.enums.Role;
import io.github.pulumihcloudx.hcloudx.inputs.NodeGroupNodeArgs;
import io.github.pulumihcloudx.hcloudx.inputs.ServiceArgs;
import java.util.List;
import java.util.Map;

public class App {
    public static void main(String[] args) {
        Pulumi.run(App::stack);
    }

    private static void stack(Context ctx) {
        var subnetId = ctx.config().require("subnetId"); // <network ID>-<CIDR>, such as 4711-10.0.1.0/24

        var ingress = new ClusterLoadBalancer("ingress", ClusterLoadBalancerArgs.builder()
            .clusterName("prod")
            .role(Role.Ingress)
            .subnetId(subnetId)
            .location("fsn1")
            .defaultServices(false)
            .services(ServiceArgs.builder().listenPort(80).build())
            .defaultTargets(false) // The group adds its servers as targets.
            .build());

        // If you change userData, the group replaces one server and waits for it before it replaces the other.
        var web = new NodeGroup("web", NodeGroupArgs.builder()
            .loadBalancerIds(ingress.loadBalancerId().applyValue(List::of))
            .subnetId(subnetId)
            .location("fsn1")
            .serverType("cpx22")
            .image("ubuntu-24.04")
            .labels(Map.of("role", "web"))
            .userData("#cloud-config\npackages: [nginx]\n")
            .ports(80)
            .drainTime("5s")
            .nodes(
                NodeGroupNodeArgs.builder().name("web-1").build(),
                NodeGroupNodeArgs.builder().name("web-2").build())
            .build());

        ctx.export("ipv4", ingress.ipv4());
        ctx.export("nodeIps", web.privateIps());
    }
}
