dependencies:
  # The panel's `on_frame_buf_complete` event came with 5.5.5.
  idf: ">=5.5.5,<5.6"
  # Earlier versions miss the ST7121 panel, or drive a 1.8 V reset pin at 3.3 V. `noglib` leaves out LVGL.
  espressif/m5stack_tab5_noglib: "==1.3.3"

  # The board package takes any version of most of these, so any new release could break the build. Change them together.
  # They are what ESP-IDF 5.5.5 resolves for 1.3.3, which asks for esp_video ~2.6, esp_codec_dev ~1.5 and usb ^1.
  espressif/bmi270: "==1.1.0"
  espressif/cmake_utilities: "==0.5.3"
  espressif/esp_cam_sensor: "==2.7.0"
  espressif/esp_codec_dev: "==1.5.11"
  espressif/esp_h264: "==1.4.1"
  espressif/esp_io_expander: "==1.2.1"
  espressif/esp_io_expander_pi4ioe5v6408: "==1.0.1"
  espressif/esp_ipa: "==2.5.0"
  espressif/esp_lcd_ili9881c: "==1.1.0"
  espressif/esp_lcd_st7123: "==1.0.2"
  espressif/esp_lcd_touch: "==1.2.1"
  espressif/esp_lcd_touch_gt911: "==1.2.1"
  espressif/esp_lcd_touch_st7123: "==1.0.2"
  espressif/esp_sccb_intf: "==1.0.0"
  espressif/esp_video: "==2.6.0"
  espressif/i2c_bus: "==1.5.2"
  espressif/sensor_hub: "==0.1.5"
  espressif/usb: "==1.6.1"
  espressif/usb_host_uvc: "==2.6.0"
