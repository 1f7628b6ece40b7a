# Builds the C and C++ clients through pkg-config.

flags := $(shell pkg-config --cflags --libs OpenCL) -Wl,-rpath,$(shell pkg-config --variable=libdir OpenCL)

all:
	$(CC) "$(ROOT)/examples/vector_add.c" -o c $(flags)
	$(CXX) "$(ROOT)/tests/long/installing/clients/vector_add.cpp" -o cpp $(flags)
	$(CC) "$(ROOT)/examples/vector_add.c" -o static $(shell pkg-config --cflags OpenCL) \
		$(shell pkg-config --variable=static_library OpenCL)
