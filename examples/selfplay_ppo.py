"""Self-play PPO in one file, with only torch and `kyuuri_env.batch`. Copy it and change it.

    python examples/selfplay_ppo.py [--game kyuuri] [--steps 4000000] [--device cuda]

One network plays every seat. The only thing that differs from single-agent PPO is the returns: a
seat's decision is followed by other seats' moves, and by rewards that are paid during them. So a
decision is credited with all that its seat earns until that seat decides again.
"""

import argparse
import time

import torch
from torch import nn

import kyuuri_agents
import kyuuri_env


def parse_arguments():
    parser = argparse.ArgumentParser(formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    add = parser.add_argument
    add("--game", default="kyuuri", help="any registered game")
    add("--reward", default="dense", help="dense, or win")
    add("--against", default="scripted:dog", help="the opponent in the final evaluation")
    add("--out", default="selfplay.safetensors", help="the checkpoint to write")
    add("--device", default="cpu", help="cpu, or cuda to run the games and the network there")
    add("--seed", type=int, default=0, help="of the deals and the network")
    add("--steps", type=int, default=4_000_000, help="decisions in all")
    add("--num-envs", type=int, default=1024, help="games played side by side")
    add("--rollout-steps", type=int, default=32, help="decisions in each game for one update")
    add("--hidden", type=int, default=128, help="width of the two hidden layers")
    add("--learning-rate", type=float, default=3e-3, help="at the start; it falls to 0")
    add("--gamma", type=float, default=0.8, help="discount from a seat's decision to its next")
    add("--gae-lambda", type=float, default=0.5, help="0 trusts the critic, and 1 the returns")
    add("--epochs", type=int, default=1, help="passes over each rollout")
    add("--minibatches", type=int, default=16, help="gradient steps in each pass")
    add("--clip", type=float, default=0.2, help="how far a probability's ratio may move")
    add("--entropy", type=float, default=0.08, help="weight of the entropy bonus")
    add("--value-weight", type=float, default=0.5, help="weight of the critic's loss")
    add("--max-grad-norm", type=float, default=0.5, help="gradients are clipped to this")
    return parser.parse_args()


def perceptron(inputs, hidden, outputs, last_gain):
    layers = [nn.Linear(inputs, hidden), nn.Linear(hidden, hidden), nn.Linear(hidden, outputs)]
    for layer, gain in zip(layers, (2**0.5, 2**0.5, last_gain), strict=True):
        nn.init.orthogonal_(layer.weight, gain)
        nn.init.zeros_(layer.bias)
    return nn.Sequential(layers[0], nn.ReLU(), layers[1], nn.ReLU(), layers[2])


class Agent(nn.Module):
    def __init__(self, features, actions, hidden):
        super().__init__()
        self.actor = perceptron(features, hidden, actions, last_gain=0.01)
        self.critic = perceptron(features, hidden, 1, last_gain=1.0)

    def policy(self, observation, legal):
        logits = self.actor(observation).masked_fill(~legal, -1e9)
        return torch.distributions.Categorical(logits=logits, validate_args=False)

    def value(self, observation):
        return self.critic(observation)[..., 0]


def advantages_of(values, seats, rewards, dones, last_values, gamma, gae_lambda):
    """GAE along each seat's own decisions, backwards through the rollout.

    `values`, `seats` and `dones` are [T, N], `rewards` is [T, N, players], and `last_values` is
    [N, players]. A game that was cut off at its turn limit counts as over, like any other.
    """
    advantages = torch.zeros_like(values)
    # For each seat: what it earns before its next decision, and that one's value and advantage.
    earned = torch.zeros_like(last_values)
    next_value, next_advantage = last_values.clone(), torch.zeros_like(last_values)
    games = torch.arange(values.shape[1], device=values.device)
    for t in reversed(range(len(values))):
        goes_on = ~dones[t, :, None]
        earned = rewards[t] + earned * goes_on
        next_value, next_advantage = next_value * goes_on, next_advantage * goes_on
        mover = games, seats[t]
        surprise = earned[mover] + gamma * next_value[mover] - values[t]
        advantages[t] = surprise + gamma * gae_lambda * next_advantage[mover]
        earned[mover], next_value[mover], next_advantage[mover] = 0, values[t], advantages[t]
    return advantages


def main():
    args = parse_arguments()
    torch.manual_seed(args.seed)
    device = torch.device(args.device)
    # Moves that leave no choice are played inside `step`, since nothing is learned from them.
    games = kyuuri_env.batch(
        args.game,
        args.num_envs,
        args.seed,
        device=args.device,
        skip_forced=True,
        reward=args.reward,
    )
    step = games.reset()

    def tensor(array):
        """A batch gives NumPy arrays on the CPU, and tensors on a GPU."""
        return torch.as_tensor(array, device=device)

    features, num_actions = step.observation.shape[1], step.action_mask.shape[1]
    players = step.rewards.shape[1]
    agent = Agent(features, num_actions, args.hidden).to(device)
    optimizer = torch.optim.Adam(agent.parameters(), args.learning_rate, eps=1e-5)

    shape = args.rollout_steps, args.num_envs
    observations = torch.zeros(*shape, features, device=device)
    legal = torch.zeros(*shape, num_actions, dtype=torch.bool, device=device)
    seats, actions = torch.zeros(2, *shape, dtype=torch.long, device=device)
    log_probs, values = torch.zeros(2, *shape, device=device)
    rewards = torch.zeros(*shape, players, device=device)
    dones = torch.zeros(shape, dtype=torch.bool, device=device)

    batch_size, started = args.rollout_steps * args.num_envs, time.perf_counter()
    updates = max(args.steps // batch_size, 1)
    for update in range(updates):
        optimizer.param_groups[0]["lr"] = args.learning_rate * (1 - update / updates)

        # 1. Play. A game that ends is dealt again within the same step.
        with torch.no_grad():
            for t in range(args.rollout_steps):
                observations[t], seats[t] = tensor(step.observation), tensor(step.seat)
                legal[t] = tensor(step.action_mask) != 0
                policy = agent.policy(observations[t], legal[t])
                actions[t] = policy.sample()
                log_probs[t], values[t] = policy.log_prob(actions[t]), agent.value(observations[t])
                step = games.step(actions[t].numpy() if device.type == "cpu" else actions[t])
                rewards[t], dones[t] = tensor(step.rewards), tensor(step.done)

            # 2. Credit each decision. At the rollout's end, the critic values each seat's view.
            seen = torch.stack([tensor(games.observe(seat)) for seat in range(players)], dim=1)
            advantages = advantages_of(
                values, seats, rewards, dones, agent.value(seen), args.gamma, args.gae_lambda
            )
            returns = advantages + values

        # 3. Learn.
        rollout = observations, legal, actions, log_probs, advantages, returns
        flat = [each.flatten(0, 1) for each in rollout]
        for _ in range(args.epochs):
            for rows in torch.randperm(batch_size, device=device).chunk(args.minibatches):
                observation, mask, action, old_log_prob, advantage, target = (x[rows] for x in flat)
                policy = agent.policy(observation, mask)
                ratio = (policy.log_prob(action) - old_log_prob).exp()
                advantage = (advantage - advantage.mean()) / (advantage.std() + 1e-8)
                clipped = ratio.clamp(1 - args.clip, 1 + args.clip)
                policy_loss = -torch.min(ratio * advantage, clipped * advantage).mean()
                value_loss = (agent.value(observation) - target).square().mean()
                entropy = policy.entropy().mean()

                optimizer.zero_grad()
                (policy_loss + args.value_weight * value_loss - args.entropy * entropy).backward()
                nn.utils.clip_grad_norm_(agent.parameters(), args.max_grad_norm)
                optimizer.step()

        if update % 10 == 0 or update == updates - 1:
            # The entropy should fall slowly, and the critic should explain more and more.
            explained = 1 - advantages.var() / returns.var()
            seconds = time.perf_counter() - started
            print(
                f"{(update + 1) * batch_size:>11,} decisions, {seconds:4.0f} s,"
                f" entropy {entropy.item():.2f}, variance explained {explained.item():.2f}"
            )

    # The rest is not training: the actor becomes a checkpoint that every command can name.
    weights = agent.actor.cpu().state_dict()
    kyuuri_agents.save_mlp(weights, args.out, args.game, activation="relu")
    print(kyuuri_agents.evaluate(args.game, args.out, args.against, games=4000))


if __name__ == "__main__":
    main()
