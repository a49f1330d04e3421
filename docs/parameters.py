"""Print parameters.md from the declarations: python docs/parameters.py > docs/parameters.md"""

from itertools import groupby

from surefoot.learning.config import TrainingConfig
from surefoot.runs.setup import RunConfig
from surefoot.schema import bounds, choices, declarations

print("""# Parameters

Set one with `--set gait.step_time=0.5`, under `settings` in a robot file or a scenario,
with `Controller(robot, config={"gait.step_time": 0.5})`, or as a ROS parameter of the same name.
`sim`, `pace`, `scene` and `camera` belong to the simulator, and not to `Controller`. `sim` defaults
to the standard conditions, `plant` is what the controller is told of them,
and `pace` matters only over ROS. The sections from `policy` on are those of
[`surefoot train`](learning.md) alone.

A default marked * is that of a robot whose centre of mass stands 0.8 m high. For one that is s
times as high, lengths are multiplied by s, times and speeds by √s, and rates by 1/√s. The step and
the top speeds are then [fitted to its joints](maths.md#stance-and-scale), as `surefoot import`
shows. A value that you set is taken as it is.""")

declared = declarations(RunConfig) | declarations(TrainingConfig)
for section, fields in groupby(declared.items(), lambda item: item[0].split(".")[0]):
    print(f"\n## {section}\n\n| Name | Default | Unit | Range | Meaning |\n|---|---|---|---|---|")
    for name, field in fields:
        extra, schema = field.json_schema_extra, choices(field)
        if field.metadata:
            default, allowed = f"{field.default:g}", "{:g} to {:g}".format(*bounds(field))
        else:
            names = schema or (("true", "false") if field.annotation is bool else ("text",))
            default, allowed = str(field.default).lower(), ", ".join(names)
        default += " *" * bool(extra["exponent"])
        print(f"| `{name}` | {default} | {extra['unit']} | {allowed} | {field.description} |")
