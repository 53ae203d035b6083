from cpython.bytearray cimport PyByteArray_AS_STRING
from cpython.bytes cimport PyBytes_AS_STRING
from cpython.unicode cimport PyUnicode_DecodeUTF8
from libc.string cimport memchr

ctypedef const unsigned char* View

cdef inline View view(bytes owner) noexcept:
    return <View>PyBytes_AS_STRING(owner)

cdef inline unsigned char* writable(bytearray owner) noexcept:
    return <unsigned char*>PyByteArray_AS_STRING(owner)

cdef inline int* integers(bytearray owner) noexcept:
    return <int*>PyByteArray_AS_STRING(owner)

cdef inline int find_byte(View data, int byte, int start, int end) noexcept:
    cdef View found = <View>memchr(data + start, byte, end - start) if start < end else NULL
    return <int>(found - data) if found else end

cdef inline str decode(View data, int start, int end):
    return PyUnicode_DecodeUTF8(<const char*>data + start, end - start, "replace")
