import sys

from surefoot_ros.process import main

sys.exit(main())
