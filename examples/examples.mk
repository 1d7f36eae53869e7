# `make example-sb3 GAME=karuta` chooses the game. RLlib, TorchRL and Tianshou each run in an
# environment of their own, since their requirements differ from ours and from each other's.
GAME ?= kyuuri
EXAMPLES := example-sb3 example-rllib example-torchrl example-tianshou example-policy

.PHONY: examples $(EXAMPLES)

examples: $(EXAMPLES)

.venv-%/.installed: examples/requirements/%.txt setup.cfg
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install -r $< -e .
	touch $@

example-sb3: $(INSTALLED)
	$(BIN)/python examples/sb3_maskable_ppo.py $(GAME)

example-rllib: .venv-rllib/.installed
	$(<D)/bin/python examples/rllib_masks.py $(GAME)

example-torchrl: .venv-torchrl/.installed
	$(<D)/bin/python examples/torchrl_ppo.py $(GAME)

example-tianshou: .venv-tianshou/.installed
	$(<D)/bin/python examples/tianshou_dqn.py $(GAME)

example-policy: $(INSTALLED)
	$(BIN)/kyuuri evaluate kyuuri examples.my_policy:HighCardsFirst
