- id: review
  name: think-different review
  entry: think-different review --staged
  args: [--fail-on, high]
  language: python
  additional_dependencies: [".[review]"]
  types_or: [python, javascript, jsx, ts, tsx, go, rust]
  require_serial: true
- id: ponytail
  name: think-different ponytail
  entry: think-different ponytail --staged
  language: python
  additional_dependencies: [".[review]"]
  types_or: [python, javascript, jsx, ts, tsx, go, rust]
  require_serial: true
