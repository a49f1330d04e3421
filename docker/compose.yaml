# ROBOT=g1 docker compose --file docker/compose.yaml up --build
# The two containers share a loopback and memory, and have no other network.
name: surefoot

services:
  sim:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    image: surefoot
    command: ["ros2", "launch", "surefoot_ros", "sim.launch.py", "robot:=${ROBOT:-reference}"]
    network_mode: none
    ipc: shareable
    shm_size: 256m
    stop_signal: SIGINT

  # It needs an X server that lets user 1000 in: xhost +si:localuser:"$(id -nu 1000)"
  rviz:
    image: surefoot
    pull_policy: never
    depends_on: [sim]
    command:
      - rviz2
      - --display-config
      - /ws/install/surefoot_ros/share/surefoot_ros/config/ros/surefoot.rviz
      - --ros-args
      - --param
      - use_sim_time:=true
    network_mode: service:sim
    ipc: service:sim
    environment:
      DISPLAY: ${DISPLAY:-:0}
      QT_X11_NO_MITSHM: "1"
    volumes:
      - /tmp/.X11-unix:/tmp/.X11-unix:ro
