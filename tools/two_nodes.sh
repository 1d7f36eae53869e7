#!/usr/bin/env bash
# Trains across two network namespaces, each with a folder of its own, kills one node, and resumes.
# On Linux, with the package's environment active: unshare -rnm tools/two_nodes.sh EMPTY_FOLDER
set -euo pipefail
loss=$(realpath "$(dirname "$0")/../examples/magnetic_mirror_descent.py")
cd "$1"

mount -t tmpfs none /run
ip link add link0 type veth peer name link1
for node in 0 1; do
    mkdir "node$node"
    ip netns add "node$node"
    ip link set "link$node" netns "node$node"
    ip -n "node$node" address add "10.9.0.$((node + 1))/24" dev "link$node"
    ip -n "node$node" link set "link$node" up
    ip -n "node$node" link set lo up
done

train() (
    local node=$1
    shift
    cd "node$node"
    GLOO_SOCKET_IFNAME="link$node" ip netns exec "node$node" \
        torchrun --nnodes 2 --node-rank "$node" --master-addr 10.9.0.1 --master-port 29500 \
        -m kyuuri_scripts train kyuuri --import "$loss" --out run "$@" >> ../"node$node.log" 2>&1
)

settings=(--loss mmd --opponents self,scripted:dog --num-envs 256 --threads 1 --steps 300000)
train 0 "${settings[@]}" &
first=$!
train 1 "${settings[@]}" &
until [ -d node0/run/earlier ]; do
    kill -0 "$first"
    sleep 0.2
done
ip netns pids node1 | xargs kill -KILL
wait
echo "Killed node 1. The last save: $(tail -n 1 node0/run/metrics.csv | cut -d, -f2) decisions."

train 0 --resume &
first=$!
train 1 --resume
wait "$first"
tail -n 3 node0.log
rmdir node1 # It fails if that node wrote anything.
