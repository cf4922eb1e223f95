inputs:
  CLUSTER: practice
  ROOT: clusters
env:
  FIRST_STAGE: running
programs:
  tofu: rehearsal/tofu.sh
  terraform: rehearsal/tofu.sh

faults:
  check-block-failed:
    description: The plan is empty and exits 0, but a check block has failed.
    stops: baseline
    says: No check block has failed.*check\.api_answers
    programs:
      tofu:
        - args: ... show -json ...
          stdout: >-
            { "planned_values": {}, "checks": [{ "address": { "to_display": "check.api_answers" }, "status": "fail" }],
              "resource_changes": [{ "address": "module.practice.vm.a", "change": { "actions": ["no-op"] } }] }
  variable-removed:
    description: The module block still sets a variable that the new release lacks.
    stops: fetch
    says: container_linux_oem
    programs:
      tofu:
        - args: ... validate
          stderr: |
            Error: Unsupported argument
            An argument named "container_linux_oem" is not expected here.
          exit: 1
  controller-replaced:
    description: The new release would replace a controller.
    stops: empty-plan
    says: 1 to destroy
  edit-not-saved:
    description: The plan is empty because nothing was upgraded.
    stops: empty-plan
    says: 'Not true: The module or a provider has a new version'
