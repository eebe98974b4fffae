"""Lets `python -m descentlab_gui` open the window."""

from descentlab_gui.app import main

raise SystemExit(main())
