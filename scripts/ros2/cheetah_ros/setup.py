from setuptools import setup

NAME = "cheetah_ros"

setup(
    name=NAME,
    version="0.2.0",
    description="Joins Cheetah Control's simulator, or a robot on this computer, to ROS 2",
    license="MIT",
    packages=[NAME],
    package_data={NAME: ["loopback.xml"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        (f"share/{NAME}/launch", ["launch/cheetah.launch.py"]),
        (f"share/{NAME}/rviz", ["rviz/cheetah.rviz"]),
    ],
    zip_safe=False,
    entry_points={"console_scripts": [f"{NAME} = {NAME}.main:main"]},
)
