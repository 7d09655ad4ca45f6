from flagkit.cli.main import main

raise SystemExit(main())
