"""Kyuuri's rules a second time, slowly and obviously. It is told each deal's hands."""


class Kyuuri:
    def __init__(self, scores, leader, follow):
        self.scores, self.leader, self.follow = list(scores), leader, follow
        self.winners = []
        self.hands = self.order = self.trick = self.plays = None

    def still_in(self):
        return [seat for seat, score in enumerate(self.scores) if score < 30]

    def deal(self, hands):
        assert [len(hand) for hand in hands] == [6 * (score < 30) for score in self.scores]
        cards = [rank for hand in hands for rank in hand]
        assert all(2 <= rank <= 14 and cards.count(rank) <= 4 for rank in cards)
        self.hands, self.plays = [list(hand) for hand in hands], []
        self.lead(self.leader)

    def lead(self, leader):
        self.order = sorted(self.still_in(), key=lambda seat: (seat - leader) % len(self.scores))
        self.trick = []

    def needs_deal(self):
        return not self.winners and not any(self.hands or [])

    def to_act(self):
        return None if self.winners else self.order[len(self.trick)]

    def legal_ranks(self):
        hand = self.hands[self.to_act()]
        if not self.trick:
            return set(hand)
        to_match = max(self.trick) if self.follow == "highest" else self.trick[-1]
        return {rank for rank in hand if rank >= to_match} | {min(hand)}

    def play(self, rank):
        seat = self.to_act()
        self.hands[seat].remove(rank)
        self.trick.append(rank)
        self.plays.append([seat, rank])
        if len(self.trick) < len(self.order):
            return
        highest = [
            who for who, card in zip(self.order, self.trick, strict=True) if card == max(self.trick)
        ]
        if any(self.hands):
            self.lead(highest[-1])
            return
        for who in highest:
            self.scores[who] += max(self.trick)
        if len(self.still_in()) <= 2:
            best = min(self.scores[who] for who in self.order)
            self.winners = sorted(who for who in self.order if self.scores[who] == best)
        self.leader = highest[-1]
