import sys

from regreport.cli import program

sys.exit(program())
