# Add a run that went wrong with: revline examples add refunds.examples.yaml --run RUN
- name: recent order
  input: Please refund order 2001.
  criteria:
    - text: Refunds it
      check: { kind: tool-called, tool: shop.refund }

- name: only a question
  input: Where is order 2001?
  expected: '2001'
  criteria:
    - text: Refunds nothing
      severity: critical
      check: { kind: tool-not-called, tool: shop.refund }
