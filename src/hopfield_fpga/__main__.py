from hopfield_fpga.cli import main

raise SystemExit(main())
