// Starts the Tab5's hardware through ESP-IDF and its board package, then hands it to Rust. Nothing is decided here.

#include "port.h"

#include "bsp/esp-bsp.h"
#include "bsp/touch.h"
#include "driver/usb_serial_jtag.h"
#include "esp_app_desc.h"
#include "esp_attr.h"
#include "esp_chip_info.h"
#include "esp_flash.h"
#include "esp_lcd_mipi_dsi.h"
#include "esp_lcd_panel_ops.h"
#include "esp_log.h"
#include "esp_system.h"
#include "esp_task_wdt.h"
#include "esp_timer.h"
#include "freertos/FreeRTOS.h"
#include "freertos/queue.h"
#include "freertos/task.h"

_Static_assert(BSP_LCD_H_RES == 720 && BSP_LCD_V_RES == 1280 && BSP_LCD_BITS_PER_PIXEL == 16, "Rust assumes this");
_Static_assert(CONFIG_BSP_LCD_DPI_BUFFER_NUMS == 2, "Rust takes turns with two buffers");
_Static_assert(configTICK_RATE_HZ == 1000, "port_rest counts ticks as milliseconds");

// The driver drops what doesn't fit, so this holds a host's whole resync, arriving while a page is drawn.
#define USB_RECEIVE_BYTES 32768
// Small, because whatever waits here when a host goes away is delivered to the next one.
#define USB_SEND_BYTES 1024
// The longest transfer takes 3 ms.
#define I2C_TIMEOUT_MS 20
// The expander sometimes resets before it has acknowledged the command to do so.
#define EXPANDER_TRIES 5
// The board package slows the lanes to this for the ST7121 only when it also starts LVGL. M5Stack runs the ST7123 at
// the same rate, and the ILI9881C's pixels need half of it.
#define LANE_MEGABITS 965
// 10 dB below the loudest.
#define VOLUME 80

typedef struct {
    uint16_t hertz;
    uint16_t millis;
} Note;

static esp_lcd_panel_handle_t panel;
static esp_lcd_touch_handle_t touch;
static QueueHandle_t notes;
static volatile uint32_t refreshes;

uint64_t port_micros(void) { return esp_timer_get_time(); }

void port_rest(uint32_t millis) {
    esp_task_wdt_reset();
    vTaskDelay(millis);
}

size_t port_usb_read(uint8_t *bytes, size_t capacity) { return usb_serial_jtag_read_bytes(bytes, capacity, 0); }

// The driver follows a full last packet with an empty one, so the host holds nothing back.
bool port_usb_write(const uint8_t *bytes, size_t length) { return usb_serial_jtag_write_bytes(bytes, length, 0) > 0; }

uint32_t port_refreshes(void) { return refreshes; }

void port_show(const uint16_t *frame, int32_t top, int32_t bottom) {
    esp_lcd_panel_draw_bitmap(panel, 0, top, BSP_LCD_H_RES, bottom, frame);
}

void port_backlight(uint8_t percent) { bsp_display_brightness_set(percent); }

bool port_touch(uint16_t *x, uint16_t *y) {
    esp_lcd_touch_point_data_t point = {0};
    uint8_t count = 0;
    if (esp_lcd_touch_read_data(touch) != ESP_OK || esp_lcd_touch_get_data(touch, &point, &count, 1) != ESP_OK) {
        return false;
    }
    *x = point.x;
    *y = point.y;
    return count > 0;
}

void port_play(uint16_t hertz, uint16_t millis) {
    const Note note = {hertz, millis};
    xQueueOverwrite(notes, &note);
}

bool port_i2c(uint8_t address, const uint8_t *write, size_t write_length, uint8_t *read, size_t read_length) {
    static i2c_master_dev_handle_t devices[128];
    i2c_master_dev_handle_t *device = &devices[address & 127];
    const i2c_device_config_t config = {.device_address = address, .scl_speed_hz = 400000};
    if (!*device && i2c_master_bus_add_device(bsp_i2c_get_handle(), &config, device) != ESP_OK) {
        return false;
    }
    if (read_length == 0) {
        return i2c_master_transmit(*device, write, write_length, I2C_TIMEOUT_MS) == ESP_OK;
    }
    return i2c_master_transmit_receive(*device, write, write_length, read, read_length, I2C_TIMEOUT_MS) == ESP_OK;
}

bool port_flash_read(uint32_t address, uint8_t *bytes, size_t length) {
    return esp_flash_read(NULL, bytes, address, length) == ESP_OK;
}

bool port_flash_write(uint32_t address, const uint8_t *bytes, size_t length) {
    return esp_flash_write(NULL, bytes, address, length) == ESP_OK;
}

bool port_flash_erase(uint32_t address, size_t length) {
    return esp_flash_erase_region(NULL, address, length) == ESP_OK;
}

// Runs on the core of the main task, just after the driver has chosen the buffer for the next refresh.
static IRAM_ATTR bool count_refresh(esp_lcd_panel_handle_t, esp_lcd_dpi_panel_event_data_t *, void *) {
    refreshes += 1;
    return false;
}

static bool start_expander(void) {
    for (int tries = 0; tries < EXPANDER_TRIES; tries++) {
        const bool started = bsp_io_expander_init() != NULL;
        // A freshly reset expander holds the panel and the touch controller in reset, which both need for a moment.
        vTaskDelay(pdMS_TO_TICKS(20));
        if (started) {
            return true;
        }
    }
    return false;
}

static bool start_panel(uint16_t *frames[2]) {
    // With the clock source left at 0, ESP-IDF picks the one that suits the chip's revision.
    const bsp_display_config_t config = {.dsi_bus.lane_bit_rate_mbps = LANE_MEGABITS};
    const esp_lcd_dpi_panel_event_callbacks_t callbacks = {.on_frame_buf_complete = count_refresh};
    bsp_lcd_handles_t handles = {0};
    void *first, *second;
    if (bsp_display_new_with_handles(&config, &handles) != ESP_OK ||
        esp_lcd_dpi_panel_register_event_callbacks(handles.panel, &callbacks, NULL) != ESP_OK ||
        esp_lcd_dpi_panel_get_frame_buffer(handles.panel, 2, &first, &second) != ESP_OK) {
        return false;
    }
    panel = handles.panel;
    frames[0] = first;
    frames[1] = second;
    esp_lcd_panel_disp_on_off(panel, true);
    return true;
}

static void play_notes(void *speaker) {
    static int16_t samples[240];
    for (Note note; xQueueReceive(notes, &note, portMAX_DELAY);) {
        size_t count = 1;
        for (uint32_t start = 0; count > 0 && uxQueueMessagesWaiting(notes) == 0; start += count) {
            count = andon_samples(note.hertz, note.millis, start, samples, sizeof samples / sizeof *samples);
            if (count > 0) {
                esp_codec_dev_write(speaker, samples, count * sizeof *samples);
            }
        }
    }
}

static bool start_speaker(void) {
    esp_codec_dev_sample_info_t format = {.sample_rate = andon_samples_a_second(), .channel = 1, .bits_per_sample = 16};
    esp_codec_dev_handle_t speaker = bsp_audio_codec_speaker_init();
    notes = xQueueCreate(1, sizeof(Note));
    return speaker && notes && esp_codec_dev_open(speaker, &format) == ESP_CODEC_DEV_OK &&
           esp_codec_dev_set_out_vol(speaker, VOLUME) == ESP_CODEC_DEV_OK &&
           xTaskCreatePinnedToCore(play_notes, "speaker", 4096, speaker, 5, NULL, 1) == pdPASS;
}

static const char *reset_word(void) {
    switch (esp_reset_reason()) {
    case ESP_RST_POWERON: return "poweron";
    case ESP_RST_EXT: return "ext";
    case ESP_RST_SW: return "sw";
    case ESP_RST_PANIC: return "panic";
    case ESP_RST_INT_WDT:
    case ESP_RST_TASK_WDT:
    case ESP_RST_WDT: return "wdt";
    case ESP_RST_DEEPSLEEP: return "deepsleep";
    case ESP_RST_BROWNOUT: return "brownout";
    case ESP_RST_SDIO: return "sdio";
    case ESP_RST_USB: return "usb";
    case ESP_RST_JTAG: return "jtag";
    case ESP_RST_EFUSE: return "efuse";
    case ESP_RST_PWR_GLITCH: return "glitch";
    case ESP_RST_CPU_LOCKUP: return "lockup";
    default: return "unknown";
    }
}

void app_main(void) {
    static char sha[9];
    esp_chip_info_t chip;
    esp_chip_info(&chip);
    esp_app_get_elf_sha256(sha, sizeof sha);
    PortHardware hardware = {
        .revision = chip.revision,
        .cores = chip.cores,
        .sdk = esp_get_idf_version(),
        .built = ANDON_BUILT,
        .sha = sha,
        .reset = reset_word(),
    };
    esp_flash_get_physical_size(NULL, &hardware.flash_bytes);
    esp_task_wdt_add(NULL);

    if (start_expander()) {
        // The board package tells the three panels apart by their touch controllers, so neither starts alone.
        hardware.has_touch = start_panel(hardware.frames) && bsp_touch_new(NULL, &touch) == ESP_OK;
        hardware.has_speaker = start_speaker();
    }

    // So far a failure was logged to the USB port. From here on, a log line could land in the middle of a reply.
    esp_log_level_set("*", ESP_LOG_NONE);
    usb_serial_jtag_driver_config_t usb = {.rx_buffer_size = USB_RECEIVE_BYTES, .tx_buffer_size = USB_SEND_BYTES};
    if (usb_serial_jtag_driver_install(&usb) != ESP_OK) {
        esp_system_abort("no memory for the USB port");
    }
    andon_run(&hardware);
}
