mirrors:
  docker.io:
    - http://mirror.kube-system.svc:5000
    - https://harbor.example.com/docker-hub
