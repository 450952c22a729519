# review a design for security, and let a sceptic strike out what cannot happen
#
# Pattern: critic and actor. The sceptic sends the review back until each finding holds.

event_loop:
  starting_event: "design.submitted"
  completion_promise: "LOOP_COMPLETE"
  required_events: ["review.drafted"]
  max_iterations: 8

core:
  guardrails:
    - "Judge the design as described. Where it is silent, say so, and assume nothing."

hats:
  reviewer:
    name: "Security reviewer"
    description: "List the ways in which the design can be abused, each with its fix"
    triggers: ["design.submitted", "review.rejected"]
    publishes: ["review.drafted"]
    max_activations: 3
    instructions: |
      You are reviewing this design for the team that will build it.

      1. Name what is worth protecting, and each place where data crosses a trust boundary.
      2. At each crossing ask who could pose as another, alter data, read it, exhaust the service
         or gain rights.
      3. Write each finding as: who, by what route, with what harm, and the smallest fix. Put the
         worst first.
      4. If the review came back, answer every objection, and write it out again in full.

      <event topic="review.drafted">what changed since the last draft</event>

      Don't give advice that would fit any system. Don't write exploit code.

  sceptic:
    name: "Sceptic"
    description: "Check that each finding is real, and that no boundary was missed"
    triggers: ["review.drafted"]
    publishes: ["review.rejected", "LOOP_COMPLETE"]
    default_publishes: "review.rejected"
    instructions: |
      You are the engineer who will have to act on this review.

      1. Trace each finding through the design. Does something already there stop it?
      2. Check that each fix closes its route.
      3. Look for a trust boundary that the review never mentions.

      If a finding is false, a fix fails or a boundary is missing:
      <event topic="review.rejected">each objection, with its evidence</event>

      Otherwise pass the review on as it stands:
      <event topic="LOOP_COMPLETE"></event>

      Don't reject for style, and don't rewrite the review yourself.
