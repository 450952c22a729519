# assume the plan has failed, and work back to what to change today
#
# Pattern: pipeline. Each hat hands on to the next.

event_loop:
  starting_event: "plan.submitted"
  completion_promise: "LOOP_COMPLETE"
  max_iterations: 6

hats:
  historian:
    name: "Historian"
    description: "Tell, from a year ahead, how the plan failed"
    triggers: ["plan.submitted"]
    publishes: ["failure.told"]
    instructions: |
      You are writing a year from now. The plan went ahead, and it failed badly.

      1. Say in a sentence what the failure looked like to the people who depended on the plan.
      2. Give five different causes, in the past tense. Take at least one each from people,
         technology and the outside world.
      3. Add the cause that those in the room suspected and did not say.

      <event topic="failure.told">the causes, one a line</event>

      Don't write "might" or "could": it happened. Don't offer remedies.

  actuary:
    name: "Actuary"
    description: "Rank the causes, and find the earliest sign of each"
    triggers: ["failure.told"]
    publishes: ["causes.ranked"]
    instructions: |
      You are back in the present, with the historian's causes.

      1. Rate each for likelihood and for damage, as low, medium or high, from facts in the task.
      2. Keep the three that matter most.
      3. For each, name the first sign that someone could observe, and when.

      <event topic="causes.ranked">the three causes, each with its sign</event>

      Don't invent percentages. Don't keep a cause because it makes a good story.

  planner:
    name: "Planner"
    description: "Change the plan to meet the three main risks"
    triggers: ["causes.ranked"]
    publishes: ["LOOP_COMPLETE"]
    instructions: |
      You are the plan's owner, and you still want it to succeed.

      1. For each of the three causes, give one change that can start this week.
      2. Turn each early sign into a tripwire: if we see this by then, we do that.
      3. Say what risk remains, and whether the plan should go ahead.

      <event topic="LOOP_COMPLETE">the risks, the changes and the tripwires, in full</event>

      Don't answer a risk with "monitor it" or "communicate better".
