controller:
  refresh: 900
  stores:
    team-a:
      kind: vault
      server: https://vault.example.com:8200
    billing:
      kind: aws
      region: eu-west-1
webhook:
  listen: :9443
