apiVersion: v2
name: revision-pruner
description: An example operator whose settings come from flagkit
version: 0.1.0
