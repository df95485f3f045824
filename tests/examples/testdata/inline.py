"""Usage: inline.py PROGRAM preview|up|destroy

Runs a program on the stack in the current folder. A preview prints its count of each kind of step.
"""

import json
import runpy
import sys

from pulumi import automation


def main(path: str, operation: str) -> None:
    def program() -> None:
        runpy.run_path(path)

    stack = automation.select_stack(
        stack_name="dev",
        project_name="sandbox",
        program=program,
        opts=automation.LocalWorkspaceOptions(work_dir="."),
    )
    if operation == "preview":
        print(json.dumps(stack.preview().change_summary))
    elif operation == "up":
        stack.up()
    elif operation == "destroy":
        stack.destroy()
    else:
        sys.exit(f"unknown operation {operation}")


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2])
