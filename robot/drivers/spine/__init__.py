"""The Mini Cheetah's SPIne boards, on SPI."""
