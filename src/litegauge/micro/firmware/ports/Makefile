# Link the runner with a TFLite Micro library that you have built.
#
#   make posix TFLM=~/tflite-micro LIBRARY=path/to/libtensorflow-microlite.a
#   make qemu TFLM=~/tflite-micro LIBRARY=path/to/libtensorflow-microlite.a
#   make run-qemu
#
# For QEMU, the library must be for TARGET_ARCH=cortex-m4+fp. If it has CMSIS-NN's kernels, add
# FLAGS=-DCMSIS_NN, so that results say so.

DOWNLOADS = $(TFLM)/tensorflow/lite/micro/tools/make/downloads
INCLUDES = $(TFLM) $(DOWNLOADS)/flatbuffers/include $(DOWNLOADS)/gemmlowp

# This must agree with the library, since it changes the layout of a tensor.
DEFINES = -DTF_LITE_STATIC_MEMORY
COMPILE = -Os -ffunction-sections -fdata-sections -I.. $(DEFINES) $(FLAGS)
ENGINE = -std=c++17 -fno-rtti -fno-exceptions $(addprefix -isystem ,$(INCLUDES))
LIBS = -lstdc++ -lm

ARM = arm-none-eabi-gcc -mcpu=cortex-m4 -mthumb -mfpu=fpv4-sp-d16 -mfloat-abi=hard
ARM_LINK = -T mps2_an386.ld -nostartfiles --specs=nano.specs --specs=nosys.specs -Wl,--gc-sections
SERIAL = pty

.PHONY: posix qemu run-qemu

posix:
	$(CXX) $(COMPILE) $(ENGINE) -c ../litegauge_engine.cpp -o engine-posix.o
	$(CC) $(COMPILE) ../*.c posix.c engine-posix.o $(LIBRARY) $(LIBS) -o runner

qemu:
	$(ARM) $(COMPILE) $(ENGINE) -c ../litegauge_engine.cpp -o engine-qemu.o
	$(ARM) $(COMPILE) $(ARM_LINK) ../*.c mps2_an386.c engine-qemu.o $(LIBRARY) $(LIBS) -o runner.elf

run-qemu:
	qemu-system-arm -M mps2-an386 -icount shift=6 -display none -monitor none -nic none \
		-serial $(SERIAL) -kernel runner.elf
