# Keys may be in snake_case, camelCase or kebab-case.
applicationRevisionLimit: 9
dependCheckWait: 1m30s
