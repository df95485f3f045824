# shellcheck shell=sh
# cloud-init runs this once, at a server's first boot. Every server's user data holds it, so any edit rolls the cluster.
# k3s.ts sets these variables:
#   ROLE          server or agent
#   API           the URL of the API's load balancer
#   NODE_RANGE    the subnet of the private interface
#   TOKEN_FILE    the file that holds a control plane's token for the API
#   FOUND_BEFORE  the Unix time until which this server may found the cluster. It is 0 for all but one server.
set -eu

fail() {
    echo "boot.sh: $*" >&2
    exit 1
}

# retry SECONDS COMMAND... repeats a command until it succeeds, and fails when the time is up.
retry() {
    give_up=$(($(date +%s) + $1))
    shift
    until "$@"; do
        [ "$(date +%s)" -lt "$give_up" ] || return 1
        sleep 5
    done
}

find_private_interface() {
    # shellcheck disable=SC2046 # The fields of the line become the arguments.
    set -- $(ip -o address show to "$NODE_RANGE")
    [ $# -gt 0 ] && interface=$2 address=${4%/*}
}

# Any answer shows that a cluster exists, even an error.
api_answers() { curl -ks -m 5 -o /dev/null "$API/readyz"; }
api_is_ready() { curl -ksf -m 5 -o /dev/null "$API/readyz"; }

# etcd refuses a second member of the same name, and k3s removes a member when its Node is deleted.
delete_old_node() {
    status=$(curl -ks -m 10 -o /dev/null -w '%{http_code}' -X DELETE \
        -H "Authorization: Bearer $(cut -d, -f1 "$TOKEN_FILE")" "$API/api/v1/nodes/$(hostname)") || return 1
    case $status in
    2?? | 404) return 0 ;;
    401) fail "The cluster refuses this serverToken. Set the one that the cluster was founded with." ;;
    *) return 1 ;;
    esac
}

install_k3s() {
    installer=$(curl -sfL --retry 5 --retry-all-errors https://get.k3s.io) || fail "The installer cannot be downloaded."
    printf '%s\n' "$installer" | sh -s - "$ROLE" "$1" --node-ip "$address" --flannel-iface "$interface"
}

# cloud-init would configure an interface that is attached late only after this script has ended.
# This loads the file from k3s.ts, with which systemd configures it as soon as it appears.
networkctl reload
retry 120 find_private_interface || fail "No interface has an address in $NODE_RANGE after two minutes."

if [ "$(date +%s)" -lt "$FOUND_BEFORE" ] && ! retry 20 api_answers; then
    install_k3s --cluster-init
    exit
fi

# A silent API does not prove that there is no cluster, so from here on the server joins or fails.
retry 600 api_is_ready || fail "$API is not ready after ten minutes, so this server has joined no cluster."
if [ "$ROLE" = agent ]; then
    install_k3s --server="$API"
    exit
fi

retry 120 delete_old_node || fail "The Node of this server's predecessor cannot be deleted."
# The first start fails if etcd has not yet removed the old member. systemd then starts k3s again.
install_k3s --server="$API" || true
retry 300 k3s kubectl get node "$(hostname)" || fail "k3s has not joined after five minutes. See journalctl -u k3s."

# k3s runs one CoreDNS pod. Now that there is a second node, a second pod can run apart from the first.
k3s kubectl --namespace kube-system scale deployment coredns --current-replicas=1 --replicas=2 || true
