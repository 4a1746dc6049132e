import sys

from regreport.cli import main

sys.exit(main())
