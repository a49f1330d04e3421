# A square elevation map in the odometry frame. Cell (i, j) is element i * side + j, with i along x.
uint8 UNSEEN=0
uint8 VAGUE=1  # its height is too unsure to step on
uint8 SURE=2   # but not all around it
uint8 UNFIT=3  # an edge, too rough or too steep
uint8 FIT=4    # for the middle of a foot

builtin_interfaces/Time stamp  # of the newest cloud
float64[2] origin              # m, the outer corner of cell (0, 0)
float64 resolution             # m
float32[] heights              # m, NaN where unseen
uint8[] marks
