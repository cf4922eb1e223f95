# The tour is harmless as it is, and is meant to be watched, so it keeps its own pace.
polling: real
answers:
  'Why are you rolling this out?': to rehearse it
reruns: [traffic]

faults:
  name-is-a-path:
    description: A server's name would lead out of the pretend fleet.
    inputs: { SERVERS: ../web-1 }
    stops: fleet
    says: Expected a plain name
  nothing-is-behind:
    description: Every server has the release already, so there is nothing to roll out.
    inputs: { RELEASE: 0.0.1 }
    stops: survey
    says: BEHIND
  server-stays-down:
    description: The first server is asked to restart, and never comes back.
    stops: update[web-1]
    says: starting
    timeout: 3s
    programs:
      sleep: [{ exit: 1 }]
  traffic-stays-paused:
    description: The load balancer drops the second request too.
    inputs: { SERVERS: web-1 }
    stops: traffic
    says: paused
    programs:
      grep: [{ stdout: 'traffic: paused' }]
