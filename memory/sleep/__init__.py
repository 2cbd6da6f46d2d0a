"""Sleep: what is learnt from episodes. It only proposes; the gate decides."""
