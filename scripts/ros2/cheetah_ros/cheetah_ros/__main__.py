import sys

from cheetah_ros.main import main

sys.exit(main())
