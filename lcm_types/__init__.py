"""The LCM types of Cheetah-Software. scripts/make_types.sh writes every .py file here."""

from .cheetah_visualization_lcmt import cheetah_visualization_lcmt as cheetah_visualization_lcmt
from .control_parameter_request_lcmt import control_parameter_request_lcmt as control_parameter_request_lcmt
from .control_parameter_respones_lcmt import control_parameter_respones_lcmt as control_parameter_respones_lcmt
from .ecat_command_t import ecat_command_t as ecat_command_t
from .ecat_data_t import ecat_data_t as ecat_data_t
from .gamepad_lcmt import gamepad_lcmt as gamepad_lcmt
from .heightmap_t import heightmap_t as heightmap_t
from .leg_control_command_lcmt import leg_control_command_lcmt as leg_control_command_lcmt
from .leg_control_data_lcmt import leg_control_data_lcmt as leg_control_data_lcmt
from .localization_lcmt import localization_lcmt as localization_lcmt
from .microstrain_lcmt import microstrain_lcmt as microstrain_lcmt
from .obstacle_visual_t import obstacle_visual_t as obstacle_visual_t
from .qp_controller_data_t import qp_controller_data_t as qp_controller_data_t
from .rs_pointcloud_t import rs_pointcloud_t as rs_pointcloud_t
from .simulator_lcmt import simulator_lcmt as simulator_lcmt
from .spi_command_t import spi_command_t as spi_command_t
from .spi_data_t import spi_data_t as spi_data_t
from .state_estimator_lcmt import state_estimator_lcmt as state_estimator_lcmt
from .traversability_map_t import traversability_map_t as traversability_map_t
from .two_contact_stand_data_t import two_contact_stand_data_t as two_contact_stand_data_t
from .vectornav_lcmt import vectornav_lcmt as vectornav_lcmt
from .velocity_visual_t import velocity_visual_t as velocity_visual_t
from .wbc_test_data_t import wbc_test_data_t as wbc_test_data_t
