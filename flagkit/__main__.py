from flagkit.tools.main import main

raise SystemExit(main())
