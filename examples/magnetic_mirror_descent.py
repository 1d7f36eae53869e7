"""Magnetic mirror descent (Sokota et al., 2023), with the uniform policy as its magnet.

kyuuri train black_janken --import examples.magnetic_mirror_descent --loss mmd
"""

import kyuuri_training

STEP_SIZE = 2.0


@kyuuri_training.register_loss("mmd")
def mmd(batch):
    log_probs = batch.logits.log_softmax(dim=1)
    log_ratio = log_probs.gather(1, batch.action[:, None])[:, 0] - batch.old_log_prob
    ratio = log_ratio.exp()
    # The KL divergence from the policy that played, estimated from the action that it took.
    moved = ratio * log_ratio - ratio + 1
    legal = batch.action_mask.sum(dim=1)
    from_magnet = (batch.logits.softmax(dim=1) * log_probs).sum(dim=1) + legal.log()
    return {
        "policy_loss": -ratio * batch.advantage,
        "proximal_loss": moved / STEP_SIZE,
        "magnet_loss": batch.entropy_weight * from_magnet,
    }
