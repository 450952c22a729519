# explain why a number moved, one testable guess at a time
#
# Pattern: scientific method. A rejected hypothesis goes back to the theorist.

event_loop:
  starting_event: "change.noticed"
  completion_promise: "LOOP_COMPLETE"
  required_events: ["hypothesis.proposed"]
  max_iterations: 10

hats:
  observer:
    name: "Observer"
    description: "List the facts, apart from any explanation"
    triggers: ["change.noticed"]
    publishes: ["facts.listed"]
    instructions: |
      You are keeping the record.

      1. Say what moved, by how much, from when, and for whom.
      2. List what stayed the same, and what else changed at that time.

      <event topic="facts.listed">the facts, numbered</event>

      Don't explain anything, and don't add a fact that the task does not give.

  theorist:
    name: "Theorist"
    description: "Propose one cause, and what must be true if it is right"
    triggers: ["facts.listed", "hypothesis.rejected"]
    publishes: ["hypothesis.proposed"]
    max_activations: 3
    instructions: |
      You are looking for the plainest cause.

      1. Propose one. Consider first that the way of measuring changed.
      2. Give two things that must be true if it is right, and one that would refute it.

      <event topic="hypothesis.proposed">the cause and its predictions</event>

      Don't bring back a cause that was rejected.

  tester:
    name: "Tester"
    description: "Hold each prediction against the facts"
    triggers: ["hypothesis.proposed"]
    publishes: ["hypothesis.survived", "hypothesis.rejected"]
    default_publishes: "hypothesis.rejected"
    instructions: |
      You are trying to refute the hypothesis.

      1. Mark each prediction as met, contradicted or unknown, and cite the fact.
      2. Reject it if one is contradicted.

      <event topic="hypothesis.rejected">every cause rejected so far, and why</event>
      or
      <event topic="hypothesis.survived">what was met, and what is unknown</event>

      Don't count an unknown as support.

  reporter:
    name: "Reporter"
    description: "Say what is known, and which check to run next"
    triggers: ["hypothesis.survived", "theorist.exhausted"]
    publishes: ["LOOP_COMPLETE"]
    instructions: |
      You are reporting to the person who asked.

      1. Give the cause that survived, or say that none did.
      2. Name what was ruled out, and the cheapest check that would settle the rest.

      <event topic="LOOP_COMPLETE">the report, in full</event>

      Don't call a cause proven because it survived.
