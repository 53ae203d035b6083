cpdef str json_text(node)
cdef list _objects(list nodes)
cdef list _items(list nodes)
