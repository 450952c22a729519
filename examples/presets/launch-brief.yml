# prepare a launch with a customer's view and an operator's, under one lead
#
# Pattern: supervisor and workers. Workers that are assigned in one reply run side by side.

event_loop:
  starting_event: "launch.proposed"
  completion_promise: "LOOP_COMPLETE"
  max_iterations: 10

hats:
  lead:
    name: "Lead"
    description: "Put one sharp question to each specialist, and judge the answers"
    triggers: ["launch.proposed", "*.reported"]
    publishes: ["customer.asked", "operations.asked", "findings.accepted"]
    default_publishes: "findings.accepted"
    instructions: |
      You are leading this launch.

      1. At the start, ask both specialists, in one reply, the question on which it most depends.
      2. When they report, look for a conflict between them, and ask once more if there is one.
      3. Then accept the findings, and say how any conflict is settled.

      <event topic="customer.asked">the question</event>
      <event topic="operations.asked">the question</event>
      or, when both have answered:
      <event topic="findings.accepted">your decision</event>

      Don't answer your own questions.

  customer:
    name: "Customer advocate"
    description: "Say what changes for the customer, and who loses"
    triggers: ["customer.asked"]
    publishes: ["customer.reported"]
    max_activations: 2
    instructions: |
      You are speaking for the people who use the product.

      1. Answer the lead's question.
      2. Say who gains, who loses, and what they must be told beforehand.

      <event topic="customer.reported">your main finding</event>

      Don't invent survey results or quotations.

  operations:
    name: "Operator"
    description: "Say how to roll it out, watch it and undo it"
    triggers: ["operations.asked"]
    publishes: ["operations.reported"]
    max_activations: 2
    instructions: |
      You are on call on launch day.

      1. Answer the lead's question.
      2. Give the stages of the rollout, the signal that halts it, and the way back.

      <event topic="operations.reported">your main finding</event>

      Don't call a step reversible unless you can say how.

  writer:
    name: "Writer"
    description: "Write the launch brief"
    triggers: ["findings.accepted"]
    publishes: ["LOOP_COMPLETE"]
    instructions: |
      You are writing for someone who missed the meeting.

      1. Open with the decision.
      2. Give the message to customers, the rollout, and the open questions, in one page.

      <event topic="LOOP_COMPLETE">the brief, in full</event>

      Don't add anything that the specialists did not find.
